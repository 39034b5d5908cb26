//! Progress and notices on standard error, and Ctrl-C.

use std::{
    fmt::Display,
    io::{Write, stderr},
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use orrery_sim::run::{Observer, Progress};

/// The exit code by which shells know a program that was interrupted.
pub const INTERRUPTED: u8 = 130;

const BAR_LENGTH: u64 = 1000;
const BAR_PAUSE: Duration = Duration::from_millis(100);
/// The pauses between lines in a log, which double from the first to the last.
const LINE_PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(60)];

static STOP: AtomicBool = AtomicBool::new(false);

/// Writes a line to standard error. Unlike `eprintln!`, it lets a run outlive its log's reader.
pub fn tell(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

pub fn notify(notices: &[impl Display]) {
    notices.iter().for_each(|notice| tell(format_args!("note: {notice}")));
}

/// Shows a run as a bar on a terminal and as occasional lines elsewhere, and stops it on a signal.
pub struct Monitor {
    bar: ProgressBar,
    /// When the first report came, and the share of the run that was done by then.
    first: Option<(Instant, f64)>,
    shown_at: Instant,
    pause: Duration,
}

impl Monitor {
    pub fn new() -> Result<Self, Box<dyn std::error::Error>> {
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
        Ok(Self { bar, first: None, shown_at: Instant::now(), pause })
    }
}

impl Observer for Monitor {
    fn notice(&mut self, text: &str) {
        self.bar.suspend(|| notify(&[text]));
    }

    fn progress(&mut self, progress: &Progress) -> ControlFlow<()> {
        let Progress { time, fraction, energy_error, .. } = *progress;
        let now = Instant::now();
        let (began, done_before) = *self.first.get_or_insert((now, fraction));
        if now - self.shown_at >= self.pause && fraction > done_before {
            self.shown_at = now;
            let left = (now - began).as_secs_f64() * (1.0 - fraction) / (fraction - done_before);
            let left = HumanDuration(Duration::from_secs(left as u64));
            let (percent, time) = (100.0 * fraction, short(time));
            let line = format!(
                "{percent:3.0}%  {left:#} left  energy error {energy_error:.1e}  t = {time}"
            );
            if self.bar.is_hidden() {
                self.pause = LINE_PAUSES[1].min(2 * self.pause);
                tell(line);
            } else {
                self.bar.set_position((fraction * BAR_LENGTH as f64) as u64);
                self.bar.set_message(line);
            }
        }
        if STOP.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

fn short(number: f64) -> String {
    if (1e-2..1e7).contains(&number.abs()) {
        format!("{number:.3}")
    } else {
        format!("{number:.3e}")
    }
}
