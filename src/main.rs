#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    urlix::cli::main()
}
