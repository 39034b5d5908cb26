#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use orrery_sim::io::Format;

fuzz_target!(|bytes: &[u8]| -> Corpus { orrery_fuzz::read_as(Format::Gadget, bytes) });
