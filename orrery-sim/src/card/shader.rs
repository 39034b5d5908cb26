//! Shaders, whose declarations are written from the arguments that they are called with.

use std::fmt::Write;

use super::Context;

/// WGSL with one or more kernels, each a `fn NAME(team: u32)` that a workgroup runs.
///
/// The text declares no arguments. An array or a constant goes by its argument's name, and a number
/// is `given.NAME`. A thread's number in its workgroup is `lane`.
pub struct Shader {
    pub name: &'static str,
    /// The size of a workgroup, which the text knows as `THREADS`.
    pub threads: usize,
    pub text: fn(&[(&str, Argument<'_>)]) -> String,
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Array {
        buffer: &'a wgpu::Buffer,
        element: &'static str,
        is_written: bool,
    },
    Word(u32),
    Float(f32),
    /// A number that the shader is compiled for.
    Constant(u32),
}

impl From<usize> for Argument<'_> {
    fn from(count: usize) -> Self {
        Self::Word(count as u32)
    }
}

impl From<f64> for Argument<'_> {
    fn from(value: f64) -> Self {
        Self::Float(value as f32)
    }
}

/// A shader's name, one of its kernels, and the constants.
pub(super) type Variant = (&'static str, &'static str, Vec<u32>);

#[derive(Clone)]
pub(super) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

impl Shader {
    fn source(&self, kernel: &str, arguments: &[(&str, Argument<'_>)]) -> String {
        let (mut text, mut given, mut binding) = (String::new(), String::new(), 0..);
        for &(name, argument) in arguments {
            let _ = match argument {
                Argument::Array { element, is_written, .. } => writeln!(
                    text,
                    "@group(0) @binding({}) var<storage, {}> {name}: array<{element}>;",
                    binding.next().unwrap_or_default(),
                    if is_written { "read_write" } else { "read" }
                ),
                Argument::Word(_) => write!(given, "{name}: u32, "),
                Argument::Float(_) => write!(given, "{name}: f32, "),
                Argument::Constant(value) => writeln!(text, "const {name} = {value}u;"),
            };
        }
        format!(
            "{text}struct Given {{ teams: u32, {given}}}\nconst THREADS = {}u;\n\
             fn kernel(team: u32) {{ {kernel}(team); }}\n{}{}",
            self.threads,
            include_str!("main.wgsl"),
            (self.text)(arguments)
        )
    }

    pub(super) fn compile(
        &self,
        context: &Context,
        kernel: &str,
        arguments: &[(&str, Argument<'_>)],
    ) -> Pipeline {
        let (mut entries, mut immediate_size) = (Vec::new(), 4);
        for (_, argument) in arguments {
            match *argument {
                Argument::Array { is_written, .. } => entries.push(wgpu::BindGroupLayoutEntry {
                    binding: entries.len() as u32,
                    visibility: wgpu::ShaderStages::COMPUTE,
                    ty: wgpu::BindingType::Buffer {
                        ty: wgpu::BufferBindingType::Storage { read_only: !is_written },
                        has_dynamic_offset: false,
                        min_binding_size: None,
                    },
                    count: None,
                }),
                Argument::Word(_) | Argument::Float(_) => immediate_size += 4,
                Argument::Constant(_) => {}
            }
        }
        let (device, label) = (&context.device, Some(kernel));
        let source = wgpu::ShaderSource::Wgsl(self.source(kernel, arguments).into());
        #[expect(unsafe_code, reason = "the edge to the card")]
        // SAFETY: the shaders are this crate's own. Their loops end, and each index is bounded by a
        // count that the arrays were sized for; none depends on a value that a user could make wild.
        let module = unsafe {
            let descriptor = wgpu::ShaderModuleDescriptor { label, source };
            device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size,
            })),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Pipeline { pipeline, layout }
    }
}
