// Runs the WASI command that the first argument names.
const wasi = new (require("node:wasi").WASI)({ version: "preview1", returnOnExit: true });
const code = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
process.exitCode = wasi.start(new WebAssembly.Instance(code, { wasi_snapshot_preview1: wasi.wasiImport }));
