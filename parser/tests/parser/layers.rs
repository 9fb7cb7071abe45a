//! The map in `ARCHITECTURE.md` is true: it has every module, and each imports only from those before it.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&ending| ending == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

#[test]
fn modules_import_only_from_those_before_them_in_the_map() {
    let map = fs::read_to_string("../ARCHITECTURE.md").unwrap();
    let rows =
        map.lines().skip_while(|line| !line.contains("In `parser/src`")).skip(2).take_while(|row| !row.is_empty());
    let order: Vec<&str> = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let place =
        |module: &str| order.iter().position(|&it| it == module).unwrap_or_else(|| panic!("the map lacks {module}"));
    let (path, first_name) =
        (Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap(), Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap());
    let mut backwards = Vec::new();
    for file in sources(Path::new("src")).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let own = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        let source = fs::read_to_string(&file).unwrap();
        let code = source
            .split("#[cfg(test)]\nmod tests")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim().starts_with("//"));
        for found in path.captures_iter(&code.collect::<String>()) {
            let later = first_name.captures_iter(&found[1]).filter(|name| place(&name[1]) > place(own));
            backwards.extend(later.map(|name| format!("{} imports {}", file.display(), &name[1])));
        }
    }
    assert_eq!(backwards, [""; 0]);
}
