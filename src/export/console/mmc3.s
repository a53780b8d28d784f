; The MMC3, in the mode that lets $C000 be switched. Symbols are read at $A000. Source: NESdev wiki, "MMC3".

set_up_mapper:
    sta $E000           ; no interrupts from it
    lda #0
    sta $A000           ; vertical mirroring
    lda #$40            ; the first two 2 KB of tiles
    sta $8000
    lda #0
    sta $8001
    lda #$41
    sta $8000
    lda #2
    sta $8001
    rts

select_symbol_bank:
    pha
    lda #$47
    bne switch_bank
select_sample_bank:
    pha
    lda #$46
switch_bank:
    sta $8000
    pla
    sta $8001
    rts
