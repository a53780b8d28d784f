; An NSF has banks of 4 KB. Symbols are read at $B000, and samples at $C000.

select_symbol_bank:
    sta $5FFB
    rts

select_sample_bank:
    sta $5FFC
    rts
