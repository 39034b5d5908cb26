//! What can be typed.

use std::{num::NonZero, path::PathBuf};

use clap::{Arg, Args, Parser, Subcommand, ValueEnum, ValueHint};
use orrery_sim::{Quantity, elements};

const AFTER_HELP: &str = "To begin: orrery run plummer --out cluster\n\
    Every key of a scene, as a JSON Schema: orrery-export --schema";

/// Gravitational N-body simulations, from a scene or anyone's snapshot.
#[derive(Debug, Parser)]
#[command(name = "orrery", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The number of threads, on each rank [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the built-in scenes, or print one as commented TOML
    Scenes {
        /// The scene to print
        name: Option<String>,
    },
    /// Simulate a scene, and write snapshots and diagnostics to a folder
    Run {
        /// A built-in scene's name, a TOML file or a snapshot file
        scene: PathBuf,
        /// The folder to write
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Replace the run that the folder holds
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Go on with a run after any stop; --set time.end=TIME extends it
    Resume {
        /// The run's folder
        dir: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Say what a snapshot or a run holds
    #[command(mut_arg("set", only_units))]
    Info {
        /// A snapshot file or a run's folder
        path: PathBuf,
        /// Also measure centres, radii, shapes, discs, bound mass, groups and orbits
        #[arg(long)]
        measure: bool,
        /// The linking length of friends-of-friends groups, as in 0.2 or "5 kpc"
        #[arg(long, value_name = "LENGTH", requires = "measure")]
        link: Option<Quantity>,
        /// What orbital elements refer to
        #[arg(long, value_enum, default_value_t, requires = "measure")]
        frame: Frame,
        #[command(flatten)]
        settings: Settings,
    },
    /// Draw the standard figures of a snapshot or a run, or write their numbers
    #[command(mut_arg("set", only_units))]
    Plot {
        /// A snapshot file or a run's folder
        path: PathBuf,
        /// The file to write: .png, .svg or .csv. Give it again for more than one
        #[arg(long, value_name = "FILE", required = true)]
        out: Vec<PathBuf>,
        /// Draw only the panels with this in their title, such as eccentricity. Give it again for more
        #[arg(long, value_name = "TITLE")]
        panel: Vec<String>,
        /// What orbital elements refer to
        #[arg(long, value_enum, default_value_t)]
        frame: Frame,
        /// Replace a file that is not an earlier sheet
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Write a snapshot in another format; --set units=NAME states or changes its units
    #[command(mut_arg("set", only_units))]
    Convert {
        /// The snapshot to read
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The file to write: .hdf5, .csv, .gadget or .tipsy; with --like, any name but another format's
        #[arg(value_name = "OUT")]
        output: PathBuf,
        /// Write a copy of this snapshot, which the bodies came from, with their new motion and time
        #[arg(long, value_name = "ORIGINAL")]
        like: Option<PathBuf>,
        /// Replace OUT if it exists
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Evaluate the forces once, timed and checked against a direct sum
    Forces {
        /// A snapshot file, a TOML file or a built-in scene's name
        file: PathBuf,
        /// Write id,ax,ay,az,potential, in the input's order
        #[arg(long, value_name = "F.csv")]
        out: Option<PathBuf>,
        /// Report the best time of K evaluations
        #[arg(long, value_name = "K", default_value = "1")]
        repeat: NonZero<u32>,
        /// Replace a file that is not an earlier table of forces
        #[arg(long, requires = "out")]
        force: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a script that completes this command in a shell
    #[command(long_flag = "completions")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct Settings {
    /// Change a key of the scene, as in time.end=3 or "gravity.softening=400 pc"
    #[arg(long, value_name = "KEY=VALUE", value_hint = ValueHint::Other)]
    set: Vec<String>,
}

fn only_units(set: Arg) -> Arg {
    set.value_name("units=NAME").help("State the units, as in units=galactic")
}

impl Settings {
    pub fn list(&self) -> Vec<&str> {
        self.set.iter().map(String::as_str).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Frame {
    /// The heaviest body
    #[default]
    Heliocentric,
    /// The centre of mass of all
    Barycentric,
    /// The centre of mass of the heaviest body and those listed earlier
    Jacobi,
}

impl From<Frame> for elements::Frame {
    fn from(frame: Frame) -> Self {
        match frame {
            Frame::Heliocentric => Self::Heliocentric,
            Frame::Barycentric => Self::Barycentric,
            Frame::Jacobi => Self::Jacobi,
        }
    }
}
