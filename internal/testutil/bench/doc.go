// Package bench holds the benchmarks. Its kernels in testdata are also what scripts/compare runs on
// lli and on clang's constant evaluators.
package bench
