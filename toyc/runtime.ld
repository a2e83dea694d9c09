/* Lays out the run-time library's one object. With a section for each function, as the compiler
   leaves it, linking an executable takes 60 ms of CPU in place of 30. */
SECTIONS {
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.*) }
  /* Nothing unwinds, and a debugger follows the frame pointers. */
  /DISCARD/ : { *(.eh_frame .gcc_except_table* .llvmbc .llvmcmd) }
}
