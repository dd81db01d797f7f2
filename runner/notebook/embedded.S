// The files of lua/, as a list of NUL-terminated names and texts that ends with an empty name.
        .section .rodata
        .globl  embedded_modules
embedded_modules:
        .irp    name, LUA_MODULES
        .asciz  "\name"
        .incbin "lua/\name\().lua"
        .byte   0
        .endr
        .byte   0

        .section .note.GNU-stack, "", %progbits
