; An NSF has banks of 4 KB. Symbols are read at $B000, and samples at $C000.

select_symbol_bank:
    sta $5FFB
    rts

select_sample_bank:
    sta $5FFC
    rts

steps_left = $07

; For a player that calls only once a frame: plays the frame's steps one by one, and waits between them. The waits are
; a quarter short, which leaves time for the work before the next call.
play_spread:
    lda fraction+1
    eor #$FF
    pha                 ; the share of a step that has to pass before the first
    jsr count_steps
    sta steps_left
    lda #1
    sta steps
    pla
wait_for_step:
    tax
    beq step_is_due
wait_a_share:
    ldy #4              ; 26 cycles for each 256th of a step
wait_a_little:
    dey
    bne wait_a_little
    dex
    bne wait_a_share
step_is_due:
    jsr play_steps
    lda #$FF
    dec steps_left
    bne wait_for_step
    rts
