//! From the libraries' errors to Python's ordinary exceptions.

use std::fmt::Display;

use orrery_export::ExportError;
use orrery_sim::{
    BodiesError, SimulationError, UnitError, UnknownSpecies,
    force::ForceError,
    gravity::GravityError,
    integrate::IntegrationError,
    io::{self, Problem},
    run::RunError,
    scene::SceneError,
};
use orrery_viz::sources::SourceError;
use pyo3::{PyErr, PyTypeInfo, exceptions::*};

use crate::wording::in_keywords;

/// What Python has for the command line's `--force`.
const OVERWRITE: &str = "overwrite=True";

/// An exception, which the libraries' errors convert to.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new<Kind: PyTypeInfo>(message: impl Display) -> Self {
        Self(PyErr::new::<Kind, _>(message.to_string()))
    }

    pub fn value(message: impl Display) -> Self {
        Self::new::<PyValueError>(message)
    }

    /// The `error` of a scene that was made only to hold the one entry that the caller gave.
    pub fn of_entry(error: SceneError) -> Self {
        match error {
            SceneError::Key { key, problem } => match key.strip_prefix("bodies.0.").unwrap_or(&key)
            {
                "bodies.0" | "the entry" => Self::value(in_keywords(&problem)),
                key => SceneError::Key { key: key.to_owned(), problem }.into(),
            },
            other => other.into(),
        }
    }

    fn of_file(problem: &Problem, message: impl Display) -> Self {
        match problem {
            // PyO3 picks the subclass of `OSError`.
            Problem::System(cause) => {
                Self(std::io::Error::new(cause.kind(), message.to_string()).into())
            }
            Problem::Exists => Self::new::<PyFileExistsError>(message),
            Problem::Memory(_) => Self::new::<PyMemoryError>(message),
            _ => Self::value(message),
        }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

macro_rules! bad_values {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::value(error)
            }
        }
    )*};
}

bad_values!(BodiesError, GravityError, UnitError, UnknownSpecies, pythonize::PythonizeError);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let problem = match &error.problem {
            Problem::Exists => {
                format!("the file exists; choose another name, or replace it with {OVERWRITE}")
            }
            Problem::Unsupported(advice) => in_keywords(advice),
            other => other.to_string(),
        };
        Self::of_file(&error.problem, format!("{}: {problem}", error.path.display()))
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        match error {
            SceneError::File(error) => error.into(),
            SceneError::NotFound(_) => Self::new::<PyFileNotFoundError>(error),
            SceneError::Setting { setting, problem } => {
                Self::value(format!("{setting}: {problem}"))
            }
            SceneError::Key { key, problem } => {
                Self::value(SceneError::Key { key, problem: in_keywords(&problem) })
            }
            SceneError::Memory(_) => Self::new::<PyMemoryError>(error),
            _ => Self::value(error),
        }
    }
}

impl From<SimulationError> for Failure {
    fn from(error: SimulationError) -> Self {
        use IntegrationError::{Accuracy, Force, NotPositive, Pairing, StepAndAccuracy};
        use SimulationError::Integration;

        match error {
            // What a force that is written in Python raised comes back as it was.
            SimulationError::Force(ForceError::Other(cause))
            | Integration(Force(ForceError::Other(cause))) => {
                cause.downcast::<PyErr>().map_or_else(Self::value, |raised| Self(*raised))
            }
            Integration(
                NotPositive { .. } | StepAndAccuracy | Accuracy { .. } | Pairing { .. },
            ) => Self::value(error),
            Integration(_) => Self::new::<PyRuntimeError>(error),
            _ => Self::value(error),
        }
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Scene(error) => error.into(),
            RunError::Simulation(error) => error.into(),
            RunError::File(error) => error.into(),
            RunError::Exists(folder) => Self::new::<PyFileExistsError>(format!(
                "{} holds a run; go on with it by `resume`, choose another folder, or replace it with {OVERWRITE}",
                folder.display()
            )),
            RunError::NotEmpty(folder) => Self::new::<PyFileExistsError>(format!(
                "{} is not empty; choose another folder, or write beside its files with {OVERWRITE}",
                folder.display()
            )),
            RunError::Foreign(_) => Self::new::<PyFileExistsError>(error),
            RunError::Busy(_) | RunError::NoRoom { .. } => Self::new::<PyOSError>(error),
            RunError::EnergyError { .. } => Self::new::<PyRuntimeError>(error),
            _ => Self::value(error),
        }
    }
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::Read(error) => error.into(),
            SourceError::Scene(error) | SourceError::NotFound(error) => error.into(),
            SourceError::Simulation(error) => error.into(),
            SourceError::Render(_) => Self::new::<PyRuntimeError>(error),
            _ => Self::value(error),
        }
    }
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::Source(error) => error.into(),
            ExportError::Write { ref cause, .. } => Self::of_file(cause, &error),
            ExportError::Time(_)
            | ExportError::Duration(_)
            | ExportError::FilmSize(_)
            | ExportError::Inapplicable(..) => Self::value(in_keywords(&error.to_string())),
            ExportError::Render(_) => Self::new::<PyRuntimeError>(error),
            _ => Self::value(error),
        }
    }
}
