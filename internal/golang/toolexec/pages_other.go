//go:build !linux

package toolexec

func growHeap(int64) {}
