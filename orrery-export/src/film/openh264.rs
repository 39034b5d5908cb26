//! Films with nothing installed: Cisco's OpenH264, compiled in. The film is held in memory until it ends.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use muxide::api::{Muxer, MuxerBuilder, VideoCodec};
use openh264::{
    OpenH264API,
    encoder::{
        self, EncoderConfig, FrameRate, FrameType, IntraFramePeriod, QpRange, RateControlMode,
        VuiConfig,
    },
    formats::YUVSlices,
};

use super::{Encoder, FRAMES_PER_SECOND, Frame};
use crate::Size;

/// Whether the encoder takes frames of this size.
pub(super) fn fits(size: Size) -> bool {
    size.width.max(size.height) <= 3840 && size.width.min(size.height) <= 2160
}

pub(super) struct OpenH264 {
    encoder: encoder::Encoder,
    muxer: Muxer<BufWriter<File>>,
    frames: u32,
}

impl OpenH264 {
    pub fn start(path: &Path, size: Size) -> io::Result<Self> {
        // The narrow range of quantisers holds the quality steady, whatever bit rate that takes.
        let config = EncoderConfig::new()
            .qp(QpRange::new(14, 18))
            .rate_control_mode(RateControlMode::Bufferbased)
            .skip_frames(false)
            .adaptive_quantization(false)
            .background_detection(false)
            .max_frame_rate(FrameRate::from_hz(FRAMES_PER_SECOND as f32))
            .intra_frame_period(IntraFramePeriod::from_num_frames(4 * FRAMES_PER_SECOND))
            .vui(VuiConfig::bt709());
        let encoder = encoder::Encoder::with_api_config(OpenH264API::from_source(), config);
        let muxer = MuxerBuilder::new(BufWriter::new(File::create(path)?))
            .video(VideoCodec::H264, size.width, size.height, FRAMES_PER_SECOND.into())
            .with_fast_start(true)
            .build();
        Ok(Self {
            encoder: encoder.map_err(io::Error::other)?,
            muxer: muxer.map_err(io::Error::other)?,
            frames: 0,
        })
    }
}

impl Encoder for OpenH264 {
    fn add(&mut self, frame: &Frame) -> io::Result<()> {
        let (width, height, [y, cb, cr]) =
            (frame.size.width as usize, frame.size.height as usize, &frame.planes);
        let planes = YUVSlices::new((y, cb, cr), (width, height), (width, width / 2, width / 2));
        let coded = self.encoder.encode(&planes).map_err(io::Error::other)?;
        let seconds = f64::from(self.frames) / f64::from(FRAMES_PER_SECOND);
        self.frames += 1;
        let is_key = coded.frame_type() == FrameType::IDR;
        self.muxer.write_video(seconds, &coded.to_vec(), is_key).map_err(io::Error::other)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.muxer.finish_in_place().map_err(io::Error::other)?;
        self.muxer.into_writer().flush()
    }
}
