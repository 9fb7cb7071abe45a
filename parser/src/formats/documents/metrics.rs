//! What rustc's `-Zmetrics-dir` records of a crate's `#![feature]`s. Only the file's name tells the crate.

use serde_json::Value;

use crate::formats::Tree;
use crate::model::CrateFeatures;

/// Adds the crate's features to the build. Returns false if `value` is not a metrics record.
pub(super) fn read(value: &Value, file_name: &str, tree: &mut Tree) -> bool {
    let (Some(library), Some(language)) = (value["lib_features"].as_array(), value["lang_features"].as_array()) else {
        return false;
    };
    let text = |value: &Value| value.as_str().map(String::from);
    let name = file_name.strip_prefix("unstable_feature_usage_metrics-").and_then(|rest| rest.rsplit_once('-'));
    let features = CrateFeatures {
        name: name.map_or(file_name, |(name, _hash)| name).into(),
        language: language
            .iter()
            .filter_map(|feature| Some((text(&feature["symbol"])?, text(&feature["since"]))))
            .collect(),
        library: library.iter().filter_map(|feature| text(&feature["symbol"])).collect(),
    };
    tree.saw_format("rustc-metrics");
    // A crate that is checked and then documented is recorded twice.
    if !tree.build.features.contains(&features) {
        tree.build.features.push(features);
    }
    true
}
