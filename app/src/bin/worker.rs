fn main() {
    whyred_app::worker::start();
}
