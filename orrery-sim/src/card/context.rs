//! Finding a card and keeping it open.

use std::{
    collections::HashMap,
    error::Error,
    iter,
    panic::{self, AssertUnwindSafe},
    process,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use pollster::FutureExt;
use wgpu::{DeviceType, ErrorFilter, Features};

use super::shader::{Pipeline, Variant};
use crate::gravity::CardError;

/// The best thing that this machine has to run shaders on.
pub struct Adapter {
    pub name: String,
    /// Whether it has memory of its own. Other kinds are often slower than the processor.
    pub is_discrete: bool,
    /// The size of the largest array.
    pub largest_array: u64,
    adapter: wgpu::Adapter,
    /// Drivers do not survive a fork, so only this process may use it.
    process: u32,
    open: Mutex<Option<Arc<Context>>>,
}

impl Adapter {
    /// The adapter, if there is one. It is looked for once.
    pub fn get() -> Option<&'static Self> {
        static FOUND: OnceLock<Option<Adapter>> = OnceLock::new();
        FOUND.get_or_init(Self::find).as_ref().filter(|found| found.process == process::id())
    }

    fn find() -> Option<Self> {
        let instance = instance(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).block_on().ok()?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        adapter.features().contains(Features::IMMEDIATES).then(|| Self {
            name: info.name,
            is_discrete: info.device_type == DeviceType::DiscreteGpu,
            largest_array: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            adapter,
            process: process::id(),
            open: Mutex::default(),
        })
    }

    /// The open device, which all solvers share so that each shader is compiled once.
    pub fn open(&self) -> Result<Arc<Context>, CardError> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(context) = open.as_ref().filter(|context| !context.is_lost()) {
            return Ok(context.clone());
        }
        Ok(open.insert(Arc::new(Context::new(self)?)).clone())
    }
}

/// Vulkan without Wayland's surfaces. Asked for those, Mesa looks for a desktop, and prints an error
/// where there is none.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the edge to the card's driver")]
fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    use wgpu::hal::{api, vulkan};

    let mut builder = wgpu::wgc::instance::InstanceBuilder::new("orrery", descriptor, None);
    builder.try_add_custom_hal(api::Vulkan, |descriptor| {
        let without_wayland: Box<vulkan::CreateInstanceCallback<'_>> = Box::new(|wishes| {
            wishes.extensions.retain(|&name| name != c"VK_KHR_wayland_surface");
        });
        // SAFETY: wgpu asks that no extension be removed, lest it call one that is off. It calls
        // this one only to make a surface, which nothing here does, and first looks in this list.
        unsafe { vulkan::Instance::init_with_callback(descriptor, Some(without_wayland)) }
    });
    wgpu::Instance::from_core(builder.build())
}

#[cfg(not(target_os = "linux"))]
fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(descriptor)
}

pub struct Context {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) pipelines: Mutex<HashMap<Variant, Pipeline>>,
    /// The buffers that transfers go through, there and back. Making one costs more than filling it.
    pub(super) ferries: Mutex<[Option<wgpu::Buffer>; 2]>,
    pub largest_array: u64,
    /// Why the device was lost, once it is.
    loss: Arc<OnceLock<String>>,
}

impl Context {
    fn new(Adapter { adapter, largest_array, .. }: &Adapter) -> Result<Self, CardError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: Features::IMMEDIATES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = (adapter.request_device(&descriptor).block_on())
            .map_err(|error| CardError::Failed(error.to_string()))?;
        let loss = Arc::new(OnceLock::new());
        let noted = loss.clone();
        device.set_device_lost_callback(move |_, message| drop(noted.set(message)));
        let (pipelines, ferries, largest_array) =
            (Mutex::default(), Mutex::default(), *largest_array);
        Ok(Self { device, queue, pipelines, ferries, largest_array, loss })
    }

    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    /// Does a `job`, and turns whatever wgpu reports meanwhile into its error. Outside of one, wgpu
    /// would panic.
    pub fn guard<T>(&self, job: impl FnOnce() -> Result<T, CardError>) -> Result<T, CardError> {
        let [invalid, internal, memory] =
            [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
                .map(|filter| self.device.push_error_scope(filter));
        let outcome = job();
        // All else that is reported follows from a lack of memory, so that comes first.
        let reports = [memory, internal, invalid].map(|scope| scope.pop().block_on());
        match (reports.into_iter().flatten().next(), self.loss.get()) {
            (Some(wgpu::Error::OutOfMemory { .. }), _) => Err(CardError::OutOfMemory),
            (_, Some(loss)) => Err(CardError::Failed(format!("it was lost: {loss}"))),
            (Some(error), None) => Err(failure(&error)),
            (None, None) => outcome,
        }
    }

    /// Waits until the card has done all that it was given.
    pub fn wait(&self) -> Result<(), CardError> {
        // wgpu has no other way to say that the device was lost during the wait.
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        let waited = panic::catch_unwind(wait).or(Err(CardError::Failed("it was lost".into())))?;
        waited.map(drop).map_err(|error| failure(&error))
    }
}

/// The innermost cause of an `error`.
pub(super) fn failure(error: &(dyn Error + 'static)) -> CardError {
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    CardError::Failed(cause.to_string())
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::Adapter;
    use crate::{
        Settings, Simulation, Units,
        gravity::{Device, GravitySettings},
        models::Plummer,
    };

    #[test]
    fn a_simulation_outlives_its_card() {
        let _turn = crate::card::in_turn();
        let start = || {
            let bodies = Plummer::henon(200).softening(0.05).sample(&Units::NBODY, 1).unwrap();
            let gravity = GravitySettings { device: Device::Gpu, ..GravitySettings::default() };
            let settings = Settings { gravity, step: Some(0.125), ..Settings::default() };
            let mut simulation = Simulation::new(bodies, Units::NBODY, settings).unwrap();
            simulation.advance_to(0.25).unwrap();
            simulation
        };
        let (mut broken, mut unbroken) = (start(), start());
        let before = broken.bodies().clone();
        let outcome = broken.advance_watching(1.0, |_| {
            Adapter::get().unwrap().open().unwrap().device.destroy();
            ControlFlow::Continue(())
        });
        assert!(outcome.unwrap_err().to_string().starts_with("the graphics card failed"));
        assert_eq!((broken.time(), broken.bodies().positions()), (0.25, before.positions()));

        // The other had its bodies on the same device, but none that were not stored.
        unbroken.advance_to(1.0).unwrap();
        broken.advance_to(1.0).unwrap();
        for (broken, unbroken) in broken.bodies().iter().zip(unbroken.bodies().iter()) {
            assert!((broken.position - unbroken.position).norm() < 1e-2);
        }
    }
}
