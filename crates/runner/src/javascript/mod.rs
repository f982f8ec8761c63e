//! What the runners of JavaScript and TypeScript share: packages, scripts and configuration.

pub mod config;
pub mod evaluate;
pub mod inputs;
pub mod modules;
pub mod names;
pub mod narrow;
pub mod origin;
pub mod package;
pub mod packages;
pub mod pattern;
pub mod plan;
pub mod report;
pub mod scripts;
pub mod steps;
pub mod tracing;
