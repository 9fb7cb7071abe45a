//! What runs inside a job, or alone.

pub(super) mod ansible;
mod ansible_result;
mod ansible_timing;
pub(super) mod bazel;
pub(super) mod buildkit;
pub(super) mod cargo;
pub(super) mod cmake;
pub(super) mod compilers;
pub(super) mod ctest;
pub(super) mod docker_legacy;
pub(super) mod go;
pub(super) mod gradle;
pub(super) mod jest;
pub(super) mod libtest;
pub(super) mod make;
pub(super) mod maven;
pub(super) mod nextest;
pub(super) mod ninja;
pub(super) mod npm;
pub(super) mod pytest;
pub(super) mod service_messages;
pub(super) mod workflow_commands;
