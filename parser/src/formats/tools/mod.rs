//! The readers for tools, which run inside a host's job or on their own.

mod ansible;
mod ansible_result;
mod ansible_task;
mod ansible_timing;
mod bazel;
mod buildkit;
mod cargo;
mod cmake;
pub(super) mod compilers;
mod ctest;
mod docker_legacy;
mod go;
mod gradle;
mod jest;
mod libtest;
mod make;
mod maven;
mod nextest;
mod ninja;
mod npm;
mod pytest;
mod service_messages;
mod workflow_commands;

use super::Tool;

/// Every tool. If two would claim a row, the earlier one gets it.
pub(super) const TOOLS: &[&Tool] = &[
    &ansible::TOOL,
    &buildkit::TOOL,
    &docker_legacy::TOOL,
    &bazel::TOOL,
    &cargo::TOOL,
    &libtest::TOOL,
    &nextest::TOOL,
    &maven::TOOL,
    &gradle::TOOL,
    &ninja::TOOL,
    &make::TOOL,
    &cmake::TOOL,
    &ctest::TOOL,
    &pytest::TOOL,
    &go::TOOL,
    &npm::TOOL,
    &jest::TOOL,
    &service_messages::TOOL,
    &workflow_commands::TOOL,
    &compilers::TOOL,
];
