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

/// An exception, which the libraries' errors convert to.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

/// The command line's options as messages name them, and Python's keywords for the same.
const KEYWORDS: [(&str, &str); 11] = [
    ("--set gravity.", ""),
    ("--set time.", ""),
    ("--set bodies.0.isolated=true", "isolated=True"),
    ("--set ", ""),
    (" --force", " overwrite=True"),
    ("--time:", "`time`:"),
    ("--duration ", "`duration` "),
    (" --size ", " a size of "),
    ("`orrery resume`", "`resume`"),
    ("change them with `orrery convert`", "change them with `in_units`"),
    ("`the entry`: ", ""),
];

pub fn in_python_terms(message: impl Display) -> String {
    KEYWORDS.iter().fold(message.to_string(), |text, (option, ours)| text.replace(option, ours))
}

impl Failure {
    pub fn new<Kind: PyTypeInfo>(message: impl Display) -> Self {
        Self(PyErr::new::<Kind, _>(in_python_terms(message)))
    }

    pub fn value(message: impl Display) -> Self {
        Self::new::<PyValueError>(message)
    }

    fn of_file(problem: &Problem, message: impl Display) -> Self {
        match problem {
            // PyO3 picks the subclass of `OSError`.
            Problem::System(cause) => {
                Self(std::io::Error::new(cause.kind(), in_python_terms(message)).into())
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
        Self::of_file(&error.problem, &error)
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        match error {
            SceneError::File(error) => error.into(),
            SceneError::NotFound(_) => Self::new::<PyFileNotFoundError>(error),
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
            RunError::Exists(_) | RunError::NotEmpty(_) | RunError::Foreign(_) => {
                Self::new::<PyFileExistsError>(error)
            }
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
            ExportError::Render(_) => Self::new::<PyRuntimeError>(error),
            _ => Self::value(error),
        }
    }
}
