//! The `sudokud` command.

/// Unlike the system's, it gives freed memory back when asked.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sudokud::cli::main()
}
