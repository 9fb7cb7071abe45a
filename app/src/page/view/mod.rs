//! The components. Text from a log reaches the DOM only as text nodes.

mod comparison;
mod details;
mod dialogs;
mod edit;
mod failed_tests;
mod header;
mod icon;
mod input;
mod listing;
mod lists;
mod log;
mod log_bars;
mod log_keys;
mod log_pane;
mod log_pointer;
mod log_row;
mod markdown;
mod paged;
mod rules;
mod runs;
mod script;
mod scroller;
mod share;
mod share_preview;
mod shell;
mod sides;
mod strip;
mod text;
mod timeline;
mod toolbar;
mod tree;
mod verdict;
mod virtual_list;
mod welcome;
mod workspace;

pub use shell::Shell;
