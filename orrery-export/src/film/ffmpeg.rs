//! Films through the system's `ffmpeg`.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use super::{Encoder, FRAMES_PER_SECOND, Frame};
use crate::Size;

const COLOUR: &str =
    "-pix_fmt yuv420p -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// `aq-mode=3` spends bits on dark gradients, which would otherwise band.
const QUALITY: &str = "-c:v libx264 -preset veryfast -crf 15 -x264-params aq-mode=3";

/// Whether there is an ffmpeg that can write H.264. Some distributions build it without.
pub(super) fn is_installed() -> bool {
    let help = Command::new("ffmpeg").args(["-hide_banner", "-h", "encoder=libx264"]).output();
    help.is_ok_and(|help| help.stdout.starts_with(b"Encoder libx264"))
}

pub(super) struct Ffmpeg {
    process: Child,
    /// Its complaints. A pipe that nobody read could fill and stall it.
    log: File,
}

impl Ffmpeg {
    pub fn start(path: &Path, size: Size) -> io::Result<Self> {
        let input = format!(
            "-f rawvideo -video_size {size} -framerate {FRAMES_PER_SECOND} {COLOUR} -i pipe:0"
        );
        let options = format!("-v error -y {input} {QUALITY} {COLOUR} -movflags +faststart -f mp4");
        // The prefix keeps any name from being read as an option or a protocol.
        let mut output = OsString::from("file:");
        output.push(path);
        let log = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        command.args(options.split(' ')).arg(output);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?);
        Ok(Self { process: command.spawn()?, log })
    }

    /// Ends the input, and waits for ffmpeg's verdict.
    fn close(&mut self) -> io::Result<()> {
        let status = self.process.wait()?;
        let mut log = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        // Older versions exit with 0 after failing to write the end of the file.
        if status.success() && log.is_empty() {
            return Ok(());
        }
        let log = String::from_utf8_lossy(&log);
        Err(io::Error::other(format!(
            "ffmpeg failed ({status}): {}",
            log.lines().next().unwrap_or("no message")
        )))
    }
}

impl Encoder for Ffmpeg {
    fn add(&mut self, frame: &Frame) -> io::Result<()> {
        let input = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let written = frame.planes.iter().try_for_each(|plane| input.write_all(plane));
        // A broken pipe says less than ffmpeg's own last words.
        written.or_else(|error| self.close().and(Err(error)))
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.close()
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // After a failure it must not go on to write the file again.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
