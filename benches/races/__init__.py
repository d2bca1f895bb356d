"""One module an area. Each public function named `race_*` yields the `Row`s of one job."""
