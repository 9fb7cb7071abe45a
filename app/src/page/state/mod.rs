//! What the user has opened and done: a few `Copy` structs of signals, changed through methods that are named for the
//! user's action.

mod app;
mod bookmark;
mod choices;
mod compare;
mod focus;
mod listing;
mod locator;
mod log;
mod navigation;
mod opening;
mod places;
mod rules;
mod runs;
mod search;
mod selection;
mod session;
mod settings;

pub use app::{App, Dialog, Fault};
pub use focus::{Pane, Tab};
pub use listing::Listing;
pub use locator::{Locator, Origin};
pub use log::{Align, LogState};
pub use session::{Phase, Session};
pub use settings::{NAMED_TEXTS_KEY, Settings, Theme};
