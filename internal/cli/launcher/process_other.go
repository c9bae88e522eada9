//go:build !unix

package launcher

import "context"

// passThrough runs the command as it is.
func (p process) passThrough() (int, error) { return p.run(context.Background()) }
