"""Sheets and files that continue one table: by month, by year, by branch."""
