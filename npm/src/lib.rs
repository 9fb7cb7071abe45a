//! What `package/report.js` calls.

use wasm_bindgen::prelude::*;

/// The JSON that `whyred --json` prints for the file `name`, whose content is `bytes`.
#[wasm_bindgen]
pub fn report(name: &str, bytes: Vec<u8>) -> Result<String, JsError> {
    let build = whyred_parser::parse(name, bytes).map_err(|error| JsError::new(&format!("{name}: {error}")))?;
    Ok(build.to_json())
}
