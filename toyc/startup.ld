/* Before `main`, LLVM registers thousands of options, with code that is spread all through it.
   Together that code takes a few pages, so that toyc starts sooner and in less memory. */
SECTIONS {
  .text.startup : { *(.text.startup .text.startup.* .text._ZN4llvm2cl*) }
} INSERT BEFORE .text;
