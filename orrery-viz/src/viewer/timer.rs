//! Times frames without making a card wait.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{collections::VecDeque, time::Instant};

use glow::HasContext;

/// How long a frame took.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    /// The longer of the processor's and the card's.
    pub seconds: f64,
    /// Whether a card spent most of them waiting for the processor.
    pub is_card_idle: bool,
}

/// Times frames, each of which has a `Tag`. Its context must be current.
pub(super) struct Timer<Tag> {
    /// A software driver's own timers are wrong, so there the frame is waited for.
    is_software: bool,
    /// The frames that the card may not have finished, with the seconds that the processor took.
    pending: VecDeque<(glow::Query, Tag, f64)>,
}

impl<Tag> Timer<Tag> {
    pub fn new(is_software: bool) -> Self {
        Self { is_software, pending: VecDeque::new() }
    }

    /// Runs `draw` and then `present`, which may wait for the display. It gives the frames whose times
    /// are now known.
    pub fn time<E>(
        &mut self,
        gl: &glow::Context,
        draw: impl FnOnce() -> Result<Option<Tag>, E>,
        present: impl FnOnce() -> Result<(), E>,
    ) -> Result<Vec<(Tag, Timing)>, E> {
        let began = Instant::now();
        // SAFETY: the context is current and owns the queries, of which one at most is active.
        unsafe {
            let Some(query) = (!self.is_software).then(|| gl.create_query().ok()).flatten() else {
                let tag = draw()?;
                gl.finish();
                present()?;
                let timing = Timing { seconds: began.elapsed().as_secs_f64(), is_card_idle: false };
                return Ok(Vec::from_iter(tag.map(|tag| (tag, timing))));
            };
            gl.begin_query(glow::TIME_ELAPSED, query);
            let tag = draw();
            gl.end_query(glow::TIME_ELAPSED);
            match tag? {
                Some(tag) => self.pending.push_back((query, tag, began.elapsed().as_secs_f64())),
                None => gl.delete_query(query),
            }
            present()?;
            let mut known = Vec::new();
            let is_done = |(query, ..): &mut (glow::Query, Tag, f64)| {
                gl.get_query_parameter_u32(*query, glow::QUERY_RESULT_AVAILABLE) != 0
            };
            while let Some((query, tag, seconds)) = self.pending.pop_front_if(is_done) {
                let of_card =
                    1e-9 * f64::from(gl.get_query_parameter_u32(query, glow::QUERY_RESULT));
                gl.delete_query(query);
                let is_card_idle = seconds > 0.5 * of_card;
                known.push((tag, Timing { seconds: seconds.max(of_card), is_card_idle }));
            }
            Ok(known)
        }
    }
}
