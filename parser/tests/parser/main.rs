//! The parser from outside: bytes in, a build out. One binary, so that it links once.

mod compare;
mod corpus;
mod diagnosis;
mod fixtures;
mod inference;
mod inputs;
mod limits;
mod links;
mod prefixes;
mod proof;
mod rows;
mod secrets;
mod silencing;
mod support;
