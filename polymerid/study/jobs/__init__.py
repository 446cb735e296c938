"""The workflow's jobs for the study: files in, files out.

Most of a short job's time goes on imports. So only `fits` imports scikit-learn, and `noise` needs
no more than NumPy.
"""
