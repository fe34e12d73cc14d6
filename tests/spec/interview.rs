//! Whole interviews, through each driver.
