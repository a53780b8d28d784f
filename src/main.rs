fn main() -> std::process::ExitCode {
    chipgrid::main()
}
