//! The parser from outside: bytes in, a build out. One binary, so that it links once.

mod chains;
mod choices;
mod compare;
mod corpus;
mod diagnosis;
mod early;
mod failed_tests;
mod fixtures;
mod hand_off;
mod history;
mod inference;
mod inputs;
mod layers;
mod limits;
mod links;
mod prefixes;
mod previews;
mod proof;
mod recipes;
mod rows;
mod secrets;
mod silencing;
mod support;
mod triage;
