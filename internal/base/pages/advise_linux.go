package pages

import "syscall"

// adviseHuge is only a hint, so a refusal is no error.
func adviseHuge(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
