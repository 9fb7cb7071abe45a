//! What the user has opened and done: a few `Copy` structs of signals, changed through methods named for the deed.

mod app;
mod compare;
mod listing;
mod log;
mod navigation;
mod rules;
mod search;
mod session;
mod settings;

pub use app::{App, Dialog};
pub use listing::Listing;
pub use log::{Align, LogState};
pub use session::{Origin, Pane, Phase, Session, Tab};
pub use settings::{NAMED_TEXTS_KEY, Settings, Theme};
