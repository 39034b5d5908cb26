//! Reads the snapshot in the first argument and writes it to the second. Prints the seconds that each
//! took and the peak memory in bytes, for `files.py`. It needs Linux.

use std::{env, error::Error, fs, time::Instant};

use orrery_sim::io;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output, ..] = &Vec::from_iter(env::args())[..] else {
        return Err("give a snapshot to read and one to write".into());
    };
    let began = Instant::now();
    let io::Snapshot { header, bodies, .. } = io::read(input)?;
    let reading = began.elapsed().as_secs_f64();
    io::write(output, &header, &bodies)?;
    let writing = began.elapsed().as_secs_f64() - reading;

    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    let kilobytes: u64 = peak.ok_or("the system states no peak memory")?.parse()?;
    println!("{reading} {writing} {}", 1024 * kilobytes);
    Ok(())
}
