//go:build !linux

package asm

import "errors"

// Load fails on this system.
func Load([]byte) (*Code, error) { return nil, errors.ErrUnsupported }
