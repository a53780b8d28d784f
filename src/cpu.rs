//! Running a hot loop with the widest instructions that the processor has.

/// Only what is inlined into `work` gains, so give it `#[inline(always)]`. Every processor does the same
/// multiplications and additions in the same order, with no fused multiply-add, so all give the same bits.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has just been seen to have both.
        return unsafe { with_avx2(work) };
    }
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}
