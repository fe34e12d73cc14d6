fn main() -> std::process::ExitCode {
    spec_interview::run()
}
