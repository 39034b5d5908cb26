//! Work for the card, recorded in order.

use std::{mem, sync::PoisonError};

use wgpu::Buffer;

use super::{Argument, Array, Context, Shader};

/// The most workgroups along one side of a dispatch.
const SIDE: u32 = 65_535;

pub struct Commands<'a> {
    pub context: &'a Context,
    encoder: wgpu::CommandEncoder,
    /// Opening a pass costs more than a small kernel, so one is kept open.
    pass: Option<wgpu::ComputePass<'static>>,
}

impl<'a> Commands<'a> {
    pub fn new(context: &'a Context) -> Self {
        let encoder = context.device.create_command_encoder(&Default::default());
        Self { context, encoder, pass: None }
    }

    /// Runs a `kernel` of a `shader` on a number of `teams`, after all earlier work is done.
    pub fn run(
        &mut self,
        shader: &Shader,
        kernel: &'static str,
        teams: usize,
        arguments: &[(&str, Argument<'_>)],
    ) {
        let teams = teams.max(1) as u32;
        let (mut entries, mut given, mut constants) = (Vec::new(), vec![teams], Vec::new());
        for (_, argument) in arguments {
            match *argument {
                Argument::Array { buffer, .. } => entries.push(wgpu::BindGroupEntry {
                    binding: entries.len() as u32,
                    resource: buffer.as_entire_binding(),
                }),
                Argument::Word(word) => given.push(word),
                Argument::Float(float) => given.push(float.to_bits()),
                Argument::Constant(constant) => constants.push(constant),
            }
        }
        let compiled = (self.context.pipelines.lock().unwrap_or_else(PoisonError::into_inner))
            .entry((shader.name, kernel, constants))
            .or_insert_with(|| shader.compile(self.context, kernel, arguments))
            .clone();
        let arrays = self.context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &compiled.layout,
            entries: &entries,
        });
        let pass = self.pass.get_or_insert_with(|| {
            self.encoder.begin_compute_pass(&Default::default()).forget_lifetime()
        });
        pass.set_pipeline(&compiled.pipeline);
        pass.set_bind_group(0, &arrays, &[]);
        pass.set_immediates(0, bytemuck::cast_slice(&given));
        let rows = teams.div_ceil(SIDE);
        pass.dispatch_workgroups(teams.div_ceil(rows), rows, 1);
    }

    /// Runs a `kernel` with a thread for each of `count` things.
    pub fn run_each(
        &mut self,
        shader: &Shader,
        kernel: &'static str,
        count: usize,
        arguments: &[(&str, Argument<'_>)],
    ) {
        self.run(shader, kernel, count.div_ceil(shader.threads), arguments);
    }

    pub fn clear(&mut self, array: &Array<u32>) {
        self.pass = None;
        self.encoder.clear_buffer(&array.buffer, 0, None);
    }

    /// Lets the card start on what has been recorded, without waiting for it.
    pub fn submit(&mut self) {
        self.pass = None;
        let next = self.context.device.create_command_encoder(&Default::default());
        self.context.queue.submit([mem::replace(&mut self.encoder, next).finish()]);
    }

    /// Submits what has been recorded, and then a copy of `size` bytes between places in buffers.
    pub(super) fn copy(&mut self, from: (&Buffer, u64), to: (&Buffer, u64), size: u64) {
        self.pass = None;
        self.encoder.copy_buffer_to_buffer(from.0, from.1, to.0, to.1, size);
        self.submit();
    }
}
