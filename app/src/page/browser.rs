//! The browser's services, each behind a small function.

use js_sys::{Array, Promise};
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DataTransfer, File, HtmlAnchorElement, HtmlElement, Storage, Url};

/// `public/boot.js` provides these functions, whether the page is served or is a single saved file.
#[wasm_bindgen(js_namespace = whyredHost)]
extern "C" {
    pub type WorkerHandle;
    #[wasm_bindgen(method, getter)]
    pub fn port(this: &WorkerHandle) -> web_sys::MessagePort;
    #[wasm_bindgen(method)]
    pub fn terminate(this: &WorkerHandle);

    #[wasm_bindgen(js_name = takeWorker)]
    pub fn take_worker(on_death: &JsValue) -> WorkerHandle;
    #[wasm_bindgen(js_name = prepareWorker)]
    pub fn prepare_worker();
    #[wasm_bindgen(js_name = fetchFile)]
    fn fetch_file(path: &str, on_progress: &JsValue) -> Promise;
    #[wasm_bindgen(js_name = acceptLogs)]
    fn on_log(open: &JsValue);
    #[wasm_bindgen(js_name = droppedFiles)]
    fn dropped_files(data: &DataTransfer, most: usize) -> Promise;
    #[wasm_bindgen(js_name = withPath)]
    pub fn with_path(file: &File) -> Option<File>;
    #[wasm_bindgen(js_name = pageWithLog)]
    fn page_with_log(name: &str, gzipped: &Blob, manifest: &str) -> Promise;
    #[wasm_bindgen(js_name = embeddedLog)]
    pub fn embedded_log() -> Option<Vec<File>>;
    /// Makes a new entry of the history, or changes the current one, without telling the page.
    #[wasm_bindgen(js_name = writeEntry)]
    pub fn write_entry(json: &str, files: Vec<Blob>, fragment: &str, is_new: bool);
    /// Gives the address of a bookmarklet, which sends the log on a CI's page to the viewer at `viewer`.
    pub fn bookmarklet(viewer: &str) -> String;
    #[wasm_bindgen(js_name = entryJson)]
    fn entry_json() -> Option<String>;
    #[wasm_bindgen(js_name = entryFiles)]
    fn entry_files() -> Vec<Blob>;
    #[wasm_bindgen(js_name = copyText)]
    fn copy_text(text: &str) -> Promise;
}

/// Fetches a file from the page's own origin. `on_progress` is called with the bytes so far and the total, and returns
/// false to stop the download.
pub async fn fetch(path: &str, on_progress: impl Fn(f64, f64) -> bool + 'static) -> Result<File, String> {
    settled(fetch_file(path, &Closure::<dyn Fn(f64, f64) -> bool>::new(on_progress).into_js_value())).await
}

/// Calls `open` with each log, and the address of its job, that is handed over by the page that opened or framed this
/// one.
pub fn accept_logs(open: impl Fn(File, Option<String>) + 'static) {
    on_log(&Closure::<dyn Fn(File, Option<String>)>::new(open).into_js_value());
}

/// Gives the files of each item that was dropped. Call this while the drop event is being handled, since the browser
/// empties `data` afterwards.
pub fn dropped(data: &DataTransfer, most: usize) -> impl Future<Output = Result<Vec<Vec<File>>, String>> + use<> {
    let items = dropped_files(data, most);
    let files = |item: JsValue| item.unchecked_into::<Array>().iter().map(JsCast::unchecked_into).collect();
    async move { Ok(settled::<Array>(items).await?.iter().map(files).collect()) }
}

/// Makes one HTML file that holds the page and a log.
pub async fn single_file(name: &str, gzipped: &Blob, manifest: &str) -> Result<Blob, String> {
    settled(page_with_log(name, gzipped, manifest)).await
}

pub async fn copy(text: &str) -> Result<(), String> {
    settled::<JsValue>(copy_text(text)).await.map(drop)
}

pub async fn text_of(blob: &Blob) -> Result<String, String> {
    Ok(settled::<JsValue>(blob.text()).await?.as_string().unwrap_or_default())
}

async fn settled<T: JsCast>(promise: Promise) -> Result<T, String> {
    let message =
        |error: JsValue| error.dyn_ref::<js_sys::Error>().map_or("it failed".into(), |error| error.message().into());
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(message)
}

pub fn text_file(name: &str, text: &str) -> Option<File> {
    File::new_with_str_sequence(&Array::of1(&text.into()), name).ok()
}

pub fn save_text(name: &str, text: &str) {
    text_file("", text).inspect(|file| save(name, file));
}

pub fn save(name: &str, blob: &Blob) {
    let (Ok(url), Ok(anchor)) = (Url::create_object_url_with_blob(blob), document().create_element("a")) else {
        return;
    };
    let anchor: HtmlAnchorElement = anchor.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    gloo_timers::callback::Timeout::new(60_000, move || drop(Url::revoke_object_url(&url))).forget();
}

/// Where a value is stored: in `localStorage` or in `sessionStorage`. Either may be blocked or full, and then the value
/// is simply not remembered.
#[derive(Clone, Copy)]
pub enum Memory {
    Browser,
    Tab,
}

impl Memory {
    pub fn get(self, key: &str) -> Option<String> {
        self.storage()?.get_item(key).ok()?
    }

    pub fn set(self, key: &str, value: &str) -> bool {
        self.storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
    }

    fn storage(self) -> Option<Storage> {
        match self {
            Self::Browser => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }
}

/// Gives the fragment with its `#`, or nothing if there is none.
pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// The page's address without a fragment or query.
pub fn own_address() -> String {
    window().location().href().unwrap_or_default().split(['#', '?']).next().unwrap_or_default().into()
}

/// What [`write_entry`] has put into the current entry of the history.
pub fn read_entry() -> Option<(String, Vec<Blob>)> {
    Some((entry_json()?, entry_files()))
}

pub fn go_back(entries: u32) {
    if let Ok(history) = window().history() {
        let _ = history.go_with_delta(-(entries as i32));
    }
}

pub fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let _ = element.unchecked_ref::<HtmlElement>().focus();
        element.dyn_ref::<web_sys::HtmlInputElement>().inspect(|input| input.select());
    }
}

pub fn click(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        element.unchecked_ref::<HtmlElement>().click();
    }
}

/// Whether some text is selected in the browser's own way.
pub fn has_selection() -> bool {
    window().get_selection().ok().flatten().is_some_and(|selection| !selection.is_collapsed())
}

pub fn is_narrow() -> bool {
    window().match_media("(max-width: 760px)").ok().flatten().is_some_and(|query| query.matches())
}
