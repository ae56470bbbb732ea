/**
 * The embedded database and Prisma are WebAssembly. By default, V8 checks all of that at once, and optimises even what
 * runs only at the start.
 */
export const WASM_FLAGS = ['--wasm-lazy-validation', '--wasm-tiering-budget=30000000'];
