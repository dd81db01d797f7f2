// Loops of known cost. machine.c states what a trip of each is made of.
        .intel_syntax noprefix
        .text

.macro  read_clock
        lfence
        rdtsc
        lfence
        shl     rdx, 32
        or      rax, rdx
.endm

.macro  begin_timed name
        .globl  \name
        .p2align 6
\name:  read_clock
        mov     r8, rax
        test    rdi, rdi
        jz      2f
        .p2align 6
1:
.endm

.macro  end_timed
        dec     rdi
        jnz     1b
2:      read_clock
        sub     rax, r8
        ret
.endm

        .globl  arch_ticks
arch_ticks:
        read_clock
        ret

// Less exposed to a sibling thread than adds. The 64-bit multiply is slower on Intel's efficiency cores.
        begin_timed time_multiplies
        .rept   16
        imul    eax, eax
        .endr
        end_timed

// Of registers: Golden Cove adds small constants while it renames, in no time.
        begin_timed time_adds
        .rept   48
        add     rax, r8
        .endr
        end_timed

// With the fused branch, 240 slots: a whole number of cycles at widths 3, 4, 5, 6 and 8. The two long NOPs
// keep the branch off a 32-byte boundary, where Skylake's microcode would bar it from the µop cache.
        begin_timed time_nop4
        .rept   2
        .byte   0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
        .endr
        .rept   237
        .byte   0x0f, 0x1f, 0x40, 0x00
        .endr
        end_timed

// Which NOPs run at the core's full width differs: on Zen 5 these two loops do, and the one above does not.
        begin_timed time_nop1
        .rept   239
        nop
        .endr
        end_timed

        begin_timed time_nop5
        .rept   119
        .byte   0x0f, 0x1f, 0x44, 0, 0
        .endr
        end_timed

// Eight chains, so that even six ALUs are the limit. rbx is the caller's.
        .globl  time_alus
time_alus:
        push    rbx
        call    time_alus_with_rbx
        pop     rbx
        ret
        begin_timed time_alus_with_rbx
        .rept   5
        .irp    name, rax, rcx, rdx, rsi, r9, r10, r11, rbx
        add     \name, r8
        .endr
        .endr
        end_timed

// Of the loops tried on Zen 3, this mixture opens the throttle fastest, and holds it open at half duty.
        begin_timed time_primer
        mov     eax, [rsp]
        mov     ecx, [rsp]
        mov     esi, [rsp]
        inc     edx
        inc     r9d
        end_timed

        begin_timed time_tight_loop
        add     esi, eax
        inc     eax
        end_timed

        .globl  arch_known_loop
        .p2align 6
arch_known_loop:
1:      .rept   2
        mov     rax, [rsp - 64]
        mov     rax, [rsp - 56]
        mov     [rsp - 16], rdi
        .irp    name, rcx, rdx, rsi, r8, r9, r10
        add     \name, r11
        .endr
        .endr
        dec     rdi
        jnz     1b
        ret

// Zen 5 remembers 24,576 branches. Sparser jumps leave some of Zen 1's in place.
        .globl  arch_evict_branches
        .p2align 6
arch_evict_branches:
        xor     eax, eax
        .rept   32768
        jz      1f
        .fill   6, 1, 0xcc
1:
        .endr
        ret

        .section .note.GNU-stack, "", @progbits
