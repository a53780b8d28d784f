use super::*;
pub fn edit(_: &Arguments) -> Outcome {
    Err(Failure::Reported)
}
pub fn play(_: &arguments::Play) -> Outcome {
    Err(Failure::Reported)
}
