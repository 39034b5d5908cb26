//! Progress and notices on standard error, and Ctrl-C.

use std::{
    fmt::Display,
    io::{Write, stderr},
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use orrery_sim::{
    Dimension,
    run::{Observer, Progress},
};

/// The exit code by which shells know a program that was interrupted.
pub const INTERRUPTED: u8 = 130;

const BAR_LENGTH: u64 = 1000;
const BAR_PAUSE: Duration = Duration::from_millis(100);
/// The pauses between lines in a log, which double from the first to the last.
const LINE_PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(60)];

/// How long a run is watched before its pace is believed, and the seconds left that are then called out.
const FAIR_SAMPLE: Duration = Duration::from_secs(20);
const DAY: f64 = 86_400.0;
const SLOW: &str = "at this pace the run needs over a day. If that is a surprise, the usual cause is a tight \
    binary, or a tiny `gravity.softening`, `time.step` or `time.accuracy`; Ctrl-C stops at a checkpoint";

static STOP: AtomicBool = AtomicBool::new(false);

/// Writes a line to standard error. Unlike `eprintln!`, it lets a run outlive its log's reader.
pub fn tell(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

pub fn notify(notices: &[impl Display]) {
    notices.iter().for_each(|notice| tell(format_args!("note: {notice}")));
}

/// Shows the share of a job that is done, on a terminal alone and until it is dropped.
pub fn progress_bar() -> impl Fn(f64) {
    let bar = ProgressBar::new(BAR_LENGTH).with_finish(ProgressFinish::AndClear);
    move |share| bar.set_position((share * BAR_LENGTH as f64) as u64)
}

/// Shows a run as a bar on a terminal and as occasional lines elsewhere, and stops it on a signal.
pub struct Monitor {
    /// Of several ranks, only the first one's is.
    is_shown: bool,
    bar: ProgressBar,
    /// When the first report came, and the share of the run that was done by then.
    first: Option<(Instant, f64)>,
    shown_at: Instant,
    pause: Duration,
    is_called_slow: bool,
}

impl Monitor {
    pub fn new(is_shown: bool) -> Result<Self, Box<dyn std::error::Error>> {
        ctrlc::set_handler(|| {
            // A second signal does not wait for the step to end. The last checkpoint stays sound.
            if STOP.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED.into());
            }
        })?;
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}")?;
        let bar =
            ProgressBar::new(BAR_LENGTH).with_style(style).with_finish(ProgressFinish::AndClear);
        let pause = if bar.is_hidden() { LINE_PAUSES[0] } else { BAR_PAUSE };
        Ok(Self {
            is_shown,
            bar,
            first: None,
            shown_at: Instant::now(),
            pause,
            is_called_slow: false,
        })
    }

    fn show(&mut self, progress: &Progress) {
        let Progress { time, units, fraction, energy_error, .. } = *progress;
        let now = Instant::now();
        let (began, done_before) = *self.first.get_or_insert((now, fraction));
        let left = (now - began).as_secs_f64() * (1.0 - fraction) / (fraction - done_before);
        if !self.is_called_slow && is_slow(now - began, left) {
            self.is_called_slow = true;
            self.notice(SLOW);
        }
        if now - self.shown_at >= self.pause && fraction > done_before {
            self.shown_at = now;
            let left = roughly(left);
            let time = units.spell(time, Dimension::TIME, 4).unwrap_or_else(|| short(time));
            let percent = 100.0 * fraction;
            let line =
                format!("{percent:3.0}%  {left} left  energy error {energy_error:.1e}  t = {time}");
            if self.bar.is_hidden() {
                self.pause = LINE_PAUSES[1].min(2 * self.pause);
                tell(line);
            } else {
                self.bar.set_position((fraction * BAR_LENGTH as f64) as u64);
                self.bar.set_message(line);
            }
        }
    }
}

impl Observer for Monitor {
    fn notice(&mut self, text: &str) {
        self.bar.suspend(|| notify(&[text]));
    }

    fn progress(&mut self, progress: &Progress) -> ControlFlow<()> {
        if self.is_shown {
            self.show(progress);
        }
        if STOP.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// Whether to call out the seconds `left`, which are infinite, and say nothing, before the first step ends.
fn is_slow(watched: Duration, left: f64) -> bool {
    watched >= FAIR_SAMPLE && left > DAY && left.is_finite()
}

fn roughly(seconds: f64) -> String {
    if seconds > 365.0 * DAY {
        "over a year".to_owned()
    } else {
        format!("{:#}", HumanDuration(Duration::from_secs(seconds as u64)))
    }
}

fn short(number: f64) -> String {
    if (1e-2..1e7).contains(&number.abs()) {
        format!("{number:.3}")
    } else {
        format!("{number:.3e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_wait_that_is_well_measured_is_called_out() {
        let [second, minute] = [1, 60].map(Duration::from_secs);
        assert!(is_slow(minute, 2.0 * DAY));
        assert!(!is_slow(minute, 0.5 * DAY) && !is_slow(second, 1e30));
        assert!(!is_slow(minute, f64::INFINITY));
        assert_eq!([roughly(7200.0), roughly(1e30)], ["2h", "over a year"]);
    }
}
