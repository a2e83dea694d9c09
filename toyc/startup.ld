/* Before `main`, LLVM registers thousands of options, with code that is spread all through it.
   Together that code takes a few pages: toyc starts in 16 MB and 490 page faults, and without this
   in 33 MB and 700. */
SECTIONS {
  .text.startup : { *(.text.startup .text.startup.* .text._ZN4llvm2cl*) }
} INSERT BEFORE .text;
