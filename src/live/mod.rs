#[derive(clap::Args)]
pub struct Rig {}
pub fn list_devices() -> String {
    String::new()
}
