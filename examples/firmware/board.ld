/* QEMU's mps2-an385 board. Its RAM starts as zeros, so nothing clears .bss. */
ENTRY(reset)
SECTIONS {
  .text 0 : {
    LONG(0x20010000) LONG(reset)
    *(.text* .rodata*)
    . = ALIGN(4);
    constructors_start = .; KEEP(*(.init_array*)) constructors_end = .;
  }
  data_image = .;
  .data 0x20000000 : AT(data_image) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; }
  .bss (NOLOAD) : { *(.bss*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
