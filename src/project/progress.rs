//! Shows on a terminal that downloads run.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish};

/// The base and the packages are fetched at the same time, and each needs a line of its own.
static LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A line that stays until it is dropped.
pub fn spinner(message: String) -> ProgressBar {
    let bar = LINES.add(ProgressBar::new_spinner());
    bar.enable_steady_tick(Duration::from_millis(80));
    bar.with_message(message).with_finish(ProgressFinish::AndClear)
}
