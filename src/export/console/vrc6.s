; The VRC6, wired as mapper 24. Symbols are read from 16 KB at $8000. Source: NESdev wiki, "VRC6".

set_up_mapper:
    lda #0
    sta $F001           ; no interrupts from it
    sta $9003           ; its voices run at their usual speed
    lda #$20            ; tiles in banks of 1 KB, and vertical mirroring
    sta $B003
    ldx #3
choose_tiles:
    txa
    sta $D000,x
    dex
    bpl choose_tiles
    rts

select_symbol_bank:
    sta $8000
    rts

select_sample_bank:
    sta $C000
    rts
