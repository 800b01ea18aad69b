"""The methods built on l1 codes: SPP and its three supervised descendants.

The papers constrain each code to rebuild its sample exactly or within a tolerance, which
few samples often cannot do. All four use the lasso instead.
"""
