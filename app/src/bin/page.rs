fn main() {
    whyred_app::page::start();
}
